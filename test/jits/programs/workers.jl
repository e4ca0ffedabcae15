# Work in a child process, and in the precompilation of a package.
using Spinner
run(`$(Base.julia_cmd()) --startup-file=no -e 'using Spinner; Spinner.spin(0.3)'`)
