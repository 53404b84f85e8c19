# What deploys or creates other objects.
deployers:
  helm.toolkit.fluxcd.io/HelmRelease: {metadata: {labels: any}, spec: {targetNamespace: any, chart: any, chartRef: any}}
  argoproj.io/Application:
    spec: {destination: {namespace: any}, source: {chart: present}, sources: [{chart: present}]}
  kro.run/ResourceGraphDefinition: {spec: {schema: {group: any, kind: any}}}
  gateway.networking.k8s.io/Gateway: {spec: {gatewayClassName: any}}
