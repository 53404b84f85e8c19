apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 4
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels:
        app: web
        mesh: "on"
    spec:
      containers:
        - name: web
          image: web:1
          resources:
            requests:
              cpu: 500m
