all:
	sleep 0.02
