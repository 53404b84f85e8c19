# Cozystack's resource presets, which preset(name) looks up. Instance types share some of these names, but not the sizes.
current:
  t1.nano: {cpu: 250m, memory: 128Mi}
  t1.micro: {cpu: 500m, memory: 256Mi}
  t1.small: {cpu: "1", memory: 512Mi}
  t1.medium: {cpu: "2", memory: 1Gi}
  t1.large: {cpu: "4", memory: 2Gi}
  t1.xlarge: {cpu: "8", memory: 4Gi}
  t1.2xlarge: {cpu: "16", memory: 8Gi}
  t1.4xlarge: {cpu: "32", memory: 16Gi}

  c1.nano: {cpu: 250m, memory: 256Mi}
  c1.micro: {cpu: 500m, memory: 512Mi}
  c1.small: {cpu: "1", memory: 1Gi}
  c1.medium: {cpu: "2", memory: 2Gi}
  c1.large: {cpu: "4", memory: 4Gi}
  c1.xlarge: {cpu: "8", memory: 8Gi}
  c1.2xlarge: {cpu: "16", memory: 16Gi}
  c1.4xlarge: {cpu: "32", memory: 32Gi}

  s1.nano: {cpu: 250m, memory: 512Mi}
  s1.micro: {cpu: 500m, memory: 1Gi}
  s1.small: {cpu: "1", memory: 2Gi}
  s1.medium: {cpu: "2", memory: 4Gi}
  s1.large: {cpu: "4", memory: 8Gi}
  s1.xlarge: {cpu: "8", memory: 16Gi}
  s1.2xlarge: {cpu: "16", memory: 32Gi}
  s1.4xlarge: {cpu: "32", memory: 64Gi}

  u1.nano: {cpu: 250m, memory: 1Gi}
  u1.micro: {cpu: 500m, memory: 2Gi}
  u1.small: {cpu: "1", memory: 4Gi}
  u1.medium: {cpu: "2", memory: 8Gi}
  u1.large: {cpu: "4", memory: 16Gi}
  u1.xlarge: {cpu: "8", memory: 32Gi}
  u1.2xlarge: {cpu: "16", memory: 64Gi}
  u1.4xlarge: {cpu: "32", memory: 128Gi}

  m1.nano: {cpu: 250m, memory: 2Gi}
  m1.micro: {cpu: 500m, memory: 4Gi}
  m1.small: {cpu: "1", memory: 8Gi}
  m1.medium: {cpu: "2", memory: 16Gi}
  m1.large: {cpu: "4", memory: 32Gi}
  m1.xlarge: {cpu: "8", memory: 64Gi}
  m1.2xlarge: {cpu: "16", memory: 128Gi}
  m1.4xlarge: {cpu: "32", memory: 256Gi}

# The deprecated flat names keep their old figures. The replacement is the current name of the same size.
legacy:
  nano: {cpu: 250m, memory: 128Mi, replacement: t1.nano}
  micro: {cpu: 500m, memory: 256Mi, replacement: t1.micro}
  small: {cpu: "1", memory: 512Mi, replacement: t1.small}
  medium: {cpu: "1", memory: 1Gi, replacement: c1.small}
  large: {cpu: "2", memory: 2Gi, replacement: c1.medium}
  xlarge: {cpu: "4", memory: 4Gi, replacement: c1.large}
  2xlarge: {cpu: "8", memory: 8Gi, replacement: c1.xlarge}
