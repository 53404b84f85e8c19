package audit.rules.input.not_audited_test

import data.audit.lib.testing

rule := "input/not-audited"

test_fires if testing.fires(rule, testing.example(rule))

test_pointer_in_a_value_is_quiet if testing.quiet(rule, `
apiVersion: v1
kind: ConfigMap
metadata: {name: notes}
data:
  pointer: version https://git-lfs.github.com/spec/v1
`)
