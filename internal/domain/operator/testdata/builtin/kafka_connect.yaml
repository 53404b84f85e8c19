- name: defaults
  spec: {resources: null, template: {pod: null}}
  want: |
    a-connect x3
      a-connect -/- -/-
- name: sized
  spec: {replicas: 1, resources: {requests: {cpu: 250m}}, template: {pod: {metadata: {annotations: {note: b}}, priorityClassName: high}}}
  want: |
    a-connect x1
      a-connect 250m/- -/-
      annotations {"note":"b"}
      priorityClassName "high"
