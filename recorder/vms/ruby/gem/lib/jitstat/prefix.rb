# Where extconf.rb has installed jitstat. RubyGems puts that folder's parent on the load path.
JITSTAT_PREFIX = $LOAD_PATH.map { |folder| File.join(folder, "jitstat/prefix") }
                           .find { |prefix| File.exist?(File.join(prefix, "bin/jitview")) } or
  raise LoadError, "jitstat is not built for this Ruby; `gem pristine jitstat` builds it"
