# METADATA
# title: Tools disagree about the encoding of a file
# description: >-
#   kubectl replaces bytes that are not UTF-8, where kustomize refuses the file. Of a UTF-16 file, which Windows
#   PowerShell writes by default, kustomize reads only the first document.
# custom:
#   level: warning
#   help: Save the file as UTF-8.
#   example: |
#     # printf '# caf\351\n' | cat - web.yaml | audit -
package audit.rules.input.encoding
