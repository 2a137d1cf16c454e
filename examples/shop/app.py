"""A one-product shop that lets Upperhand find the best label for its button."""

import os
import secrets

from flask import Flask, redirect, render_template, session, url_for
from flask.typing import ResponseReturnValue

from upperhand_client import Client

LABELS = {"plain": "Buy", "urgent": "Buy it now", "friendly": "Yes, please"}

app = Flask(__name__)
app.secret_key = os.environ.get("SHOP_SECRET") or secrets.token_hex()
app.config["SESSION_COOKIE_SAMESITE"] = "Lax"

upperhand = Client(
    os.environ.get("UPPERHAND_URL", "http://127.0.0.1:8000"),
    os.environ.get("UPPERHAND_API_KEY"),
    deadline=float(os.environ.get("SHOP_DEADLINE", "0.3")),  # seconds that a page may wait
)


@app.get("/")
def product() -> ResponseReturnValue:
    visitor = session.setdefault("visitor", secrets.token_hex(8))
    decision = upperhand.choose("buy-button", user=visitor, default="plain")
    # The id says what this visitor saw, whichever of the shop's processes takes the order.
    if decision.is_counted:
        session["decision"] = decision.decision_id
    return render_template("product.html", label=LABELS.get(decision.arm, LABELS["plain"]))


@app.post("/orders")
def order() -> ResponseReturnValue:
    if decision_id := session.get("decision"):
        upperhand.reward_later(decision_id)
    return redirect(url_for("thanks"), 303)


@app.get("/thanks")
def thanks() -> ResponseReturnValue:
    return render_template("thanks.html")
