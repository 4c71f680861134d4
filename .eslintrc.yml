root: true
extends: eslint:recommended
env: {node: true, es2020: true}
parserOptions: {ecmaVersion: 2020}
# Those of SpiderMonkey's shell and of speedscope, and one that this ESLint is too old to know.
globals: {gc: readonly, startgc: readonly, abortgc: readonly, parcelRequire: readonly, globalThis: readonly}
rules:
  no-empty: [error, {allowEmptyCatch: true}]
  no-control-regex: "off"
