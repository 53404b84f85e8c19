apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template:
    metadata:
      labels:
        app: db
    spec:
      containers:
        - name: db
          image: db:1
          resources:
            requests:
              cpu: "1"
