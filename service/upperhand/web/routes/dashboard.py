"""The dashboard's files. They hold no data: the page fetches it with the admin key."""

from flask import Blueprint, Response, current_app

blueprint = Blueprint("dashboard", __name__)


@blueprint.get("/")
def page() -> Response:
    return current_app.send_static_file("index.html")
