version: "2"

run:
  timeout: 10m

linters:
  # errcheck, govet, ineffassign, staticcheck and unused.
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - intrange
    - makezero
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      # Writing to a terminal or a buffer, where a failure has no remedy.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      # A new kind or layout of type must not be misread silently.
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB,*testing.B,*rapid.T"
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: file-length-limit
          arguments:
            - max: 600
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
  exclusions:
    rules:
      # Closing what was only read loses nothing. Writers check their Close.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'
      # Only switches over a type's kind or layout must be complete. This matches all but types.K* and types.L*.
      - linters: [exhaustive]
        text: 'of type (?:(?:[^t]|t[^y])\S*|types\.[^KL]\S*):'

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
