# Only the checks for mistakes, less those that programs which are slow on purpose break.
AllCops:
  TargetRubyVersion: 3.1
  DisabledByDefault: true
  NewCops: disable
  SuggestExtensions: false
Lint: {Enabled: true}
Lint/AmbiguousBlockAssociation: {Exclude: [traces/*]}
Lint/RedundantRequireStatement: {Exclude: [traces/*]}
Lint/UnreachableLoop: {Exclude: [tests/vms/ruby/idioms.rb]}
