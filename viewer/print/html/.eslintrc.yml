root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2019}
rules:
  eqeqeq: error
  max-len: [error, 110]
  no-eval: error
  no-shadow: error
  no-var: error
  prefer-const: error
  semi: error
  # Names from a trace must stay text.
  no-restricted-properties:
    - error
    - property: innerHTML
    - property: outerHTML
    - property: insertAdjacentHTML
