require "prelude"
work()
