apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata: {name: mesh}
spec:
  selector: {matchLabels: {mesh: "on"}}
  containers:
    - name: proxy
      image: proxy:1
      resourcesPolicy:
        targetContainersMode: sum
        resourcesExpr:
          requests:
            cpu: cpu*20%
