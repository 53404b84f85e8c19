# The criteria that a snapshot can tell.
detectable: [service, accelerator, os]

# Matched as whole words in a GPU's product name, where a hyphen counts as a space. The first match wins.
accelerators: [gb300, gb200, b200, h100, h200, a100, l40s, l40, rtx-pro-6000]

# Values that AICR knows, beside the accelerators. Stating one is no slip, even if no recipe among the inputs names it.
values:
  service: [eks, gke, aks, oke, lke, ocp, bcm, metal3, rke2, kind, generic]
  os: [ubuntu, rhel, cos, amazonlinux, ol, talos]
  intent: [training, inference]
  platform: [kubeflow, dynamo, nim, runai, slurm]

# Other spellings, in lower case.
aliases:
  service:
    linode: lke
    oci: oke
    openshift: ocp
  os:
    amzn: amazonlinux
    amazon: amazonlinux
    al2: amazonlinux
    al2023: amazonlinux
    redhat: rhel
    redhatenterpriselinux: rhel

# A RecipeResult for one of these is not checked against a cluster of another service.
exclusive_services: [eks, gke, aks, oke, lke, kind]
