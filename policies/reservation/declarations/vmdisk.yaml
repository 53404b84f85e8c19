# A disk is an application of its own, whether or not a VM uses it.
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: vmdisk
spec:
  group: apps.cozystack.io
  kind: VMDisk
  resources:
    storage: values.storage
