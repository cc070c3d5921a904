async def test_the_readme_leads_to_a_purchase(reader):
    installed = {"make install && . .venv/bin/activate": ""}
    output = await reader.follow("README.md#your-first-reservation", replace=installed)
    assert '"phase":"Purchased"' in output
