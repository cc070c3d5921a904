import asyncio
import subprocess

from tests import kubernetes_demo


async def test_the_lines_of_the_guide_work_against_the_demo(plane, tmp_path):
    async with kubernetes_demo.running(plane, tmp_path) as export:
        script = f"{export} KUBECACHEDIR={tmp_path}\n{kubernetes_demo.lines_to_try()}"
        done = await asyncio.to_thread(
            subprocess.run, ["bash", "-ec", script], cwd=kubernetes_demo.ROOT, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    rows = [line.split()[:7] for line in done.stdout.splitlines()]
    assert ["milan.general", "1", "true", "amd64", "32", "128Gi", "0.16"] in rows
    assert [
        "reservation.reservation.fluidos.eu/web",
        "True",
        "Purchased",
        "milan.general",
        "4",
        "8Gi",
        "0.16",
    ] in rows
