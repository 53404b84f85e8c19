package audit.core.sidecar.volumes_test

import data.audit.core.fixture_test as fx
import data.audit.core.sidecar.injection_test as sets

claim(size) := fx.claim(size, {"accessModes": ["ReadWriteOnce"]})

buffer(size) := {"name": "buffer", "ephemeral": {"volumeClaimTemplate": claim(size)}}

mounts := {"volumeMounts": [{"name": "buffer", "mountPath": "/buffer"}]}

with_buffer(containers) := sets.set_of("mesh", {"containers": containers, "volumes": [buffer("5Gi")]})

shipper := with_buffer([sets.proxy(mounts)])

web := fx.workload("Deployment", {"replicas": 2})

storage(objects) := fx.total(objects, "requests.storage")

test_a_mounted_ephemeral_volume_makes_a_claim_for_each_pod if {
	fx.figures([shipper, web], "requests.storage") == ["10Gi", "10Gi", "15Gi"]
	fx.total([shipper, web], "persistentvolumeclaims") == "2"
}

test_so_does_a_device_or_the_mount_of_an_init_container if {
	device := sets.proxy({"volumeDevices": [{"name": "buffer", "devicePath": "/dev/buffer"}]})
	storage([with_buffer([device]), web]) == "10Gi"
	storage([sets.set_of("mesh", {"initContainers": [sets.proxy(mounts)], "volumes": [buffer("5Gi")]}), web]) == "10Gi"
}

test_a_volume_is_added_once if {
	second := sets.proxy(object.union(mounts, {"name": "second"}))
	storage([with_buffer([sets.proxy(mounts), second]), web]) == "10Gi"
}

test_a_volume_that_nothing_mounts_is_not_added if storage([with_buffer([sets.proxy({})]), web]) == "0"

test_the_pod_keeps_its_own_volume_of_that_name if {
	storage([shipper, fx.pod({"volumes": [{"name": "buffer", "emptyDir": {}}]})]) == "0"
	storage([shipper, fx.pod({"volumes": [buffer("1Gi")]})]) == "1Gi"
	template := object.union(claim("2Gi"), {"metadata": {"name": "buffer"}})
	storage([shipper, fx.workload("StatefulSet", {"volumeClaimTemplates": [template]})]) == "2Gi"
}

test_a_limit_range_judges_the_claim if {
	bounds := fx.limit_range({"type": "PersistentVolumeClaim", "max": {"storage": "4Gi"}})
	"quota/limit-range" in fx.rules([shipper, web, bounds])
	not "quota/limit-range" in fx.rules([web, bounds])
}
