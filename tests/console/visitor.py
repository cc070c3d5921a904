"""An HTTP client for the console that keeps cookies, follows links and submits forms as a browser does."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

import aiohttp
from yarl import URL


@dataclass
class Form:
    method: str
    action: str
    fields: dict = field(default_factory=dict)
    button: str = ""


class Page(HTMLParser):
    def __init__(self, response, html):
        super().__init__()
        self.status, self.headers, self.url, self.html = response.status, response.headers, response.url, html
        self.elements, self.forms = [], []
        self.links = []
        """Each link is a pair of its text and its href."""
        self._chunks, self._open = [], {}
        self.feed(html)
        self.text = " ".join("".join(self._chunks).split())

    def handle_starttag(self, tag, attributes):
        attrs = dict(attributes)
        self.elements.append((tag, attrs))
        self._open[tag] = (attrs, len(self._chunks))
        self._chunks.append("" if tag in ("b", "a", "time", "code", "textarea") else " ")
        if tag == "form":
            self.forms.append(Form(attrs.get("method", "get").upper(), attrs["action"]))
        elif (
            tag == "input" and attrs["type"] != "file" and (attrs["type"] != "checkbox" or "checked" in attrs)
        ):
            self.forms[-1].fields[attrs["name"]] = attrs.get("value", "on")
        elif tag == "option":
            name = self._open["select"][0]["name"]
            if "selected" in attrs or name not in self.forms[-1].fields:
                self.forms[-1].fields[name] = attrs["value"]

    def handle_data(self, data):
        self._chunks.append(data)

    def handle_endtag(self, tag):
        attrs, start = self._open.pop(tag, ({}, 0))
        if tag not in ("a", "button", "textarea"):
            return
        text = "".join(self._chunks[start:])
        if tag == "a":
            self.links.append((" ".join(text.split()), attrs["href"]))
        elif tag == "textarea":
            self.forms[-1].fields[attrs["name"]] = text
        elif "form" in self._open:
            self.forms[-1].button = text.strip()

    def form(self, button):
        found = [form for form in self.forms if form.button == button]
        assert found, f"no button {button!r} on: {self.text}"
        return found[0]

    def link(self, label):
        return next((address for text, address in self.links if text == label), None)


class Visitor:
    def __init__(self, url):
        self.url, self.page = url, None
        self.http = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))

    async def request(self, method, path, *, expect=200, **options):
        async with self.http.request(method, URL(self.url + path, encoded=True), **options) as response:
            self.page = Page(response, await response.text())
        assert expect in (None, self.page.status), f"{method} {path}: {self.page.status} {self.page.text}"
        return self.page

    def open(self, path, **options):
        return self.request("GET", path, **options)

    def follow(self, label, **options):
        assert self.page.link(label), f"no link {label!r} on: {self.page.text}"
        return self.open(self.page.link(label), **options)

    def press(self, button, fields=(), *, on=None, files=(), **options):
        """Submit the button's form. A field that is set to None is left out, like an unticked box."""
        form = (on or self.page).form(button)
        values = {name: value for name, value in (form.fields | dict(fields)).items() if value is not None}
        if form.method == "GET":
            return self.open(str(URL(form.action).with_query(values)), **options)
        data = aiohttp.FormData(values)
        for name, content in dict(files).items():
            data.add_field("files", content, filename=name)
        return self.request("POST", form.action, data=data, **options)

    async def sign_in(self, token, **options):
        await self.open("/admin/sign-in")
        return await self.press("Sign in", {"token": token}, **options)

    async def is_signed_in(self):
        return (await self.open("/admin")).url.path == "/admin"

    async def sees(self, text):
        """Reload the page and assert that it has the text. Use this with `eventually`."""
        page = await self.open(self.page.url.raw_path_qs)
        assert text in page.text, f"no {text!r} on: {page.text}"
        return self.page
