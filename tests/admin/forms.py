"""Reading and sending the admin's forms as a browser would."""

from lxml import html


def forms_of(client, address):
    """The forms of a page that change something, other than those of the sidebar."""
    page = html.fromstring(client.get(address, follow=True).text, base_url=address)
    return page.xpath("//main//form[@method='post']")


def values_of(form):
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    return values


def opened(client, address, field):
    """What the form that has this field holds when its page is opened."""
    return next(values_of(form) for form in forms_of(client, address) if field in form.inputs)
