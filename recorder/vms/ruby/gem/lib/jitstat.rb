# Under jitview, the adapter is loaded before the program is.
unless defined?(Jitstat)
  require "jitstat/prefix"
  require File.join(JITSTAT_PREFIX, "lib/jitstat/ruby/jitstat.rb")
end
