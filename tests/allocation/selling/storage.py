"""Volumes and claims, for the control plane's real binder."""

from tests.allocation.market import template
from tests.support.waiting import eventually


def claim(name, **spec):
    size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return template("PersistentVolumeClaim", name, spec=size | spec)


def volume(name, size, storage_class, **spec):
    disk = {"csi": {"driver": "disks.example.com", "volumeHandle": name}, "accessModes": ["ReadWriteOnce"]}
    return template(
        "PersistentVolume",
        name,
        spec={"capacity": {"storage": size}, "storageClassName": storage_class, **disk, **spec},
    )


async def refuses_to_bind(plane, volume_name, namespace):
    """Wait until the binder has tried to give the volume to a claim of the namespace, and was refused."""

    def has_logged_it():
        lines = (plane.folder / "kube-controller-manager.log").read_text().splitlines()
        words = (f'\\"{volume_name}\\"', namespace, "an existing volume cannot be bound")
        return any(all(word in line for word in words) for line in lines)

    await eventually(has_logged_it)
