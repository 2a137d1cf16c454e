"""The yardstick: the obvious way to write a UCB service on Flask and Redis."""

import os
import time
import uuid

import numpy as np
import redis
from flask import Flask, jsonify, request
from prometheus_client import Counter, Histogram

ARMS = [b"a", b"b", b"c", b"d"]

app = Flask(__name__)
store = redis.Redis.from_url(os.environ["REDIS_URL"])
decisions = Counter("decisions", "Decisions made.", ["arm"])
durations = Histogram("duration_seconds", "Time to decide.")


@app.post("/choose")
def choose():
    began = time.perf_counter()
    experiment = request.get_json(force=True)["experiment"]
    counts = store.hgetall(f"baseline:{experiment}:counts")
    sums = store.hgetall(f"baseline:{experiment}:sums")
    pulls = np.array([float(counts.get(arm, 0)) for arm in ARMS]) + 1e-9
    earned = np.array([float(sums.get(arm, 0)) for arm in ARMS])
    arm = ARMS[np.argmax(earned / pulls + np.sqrt(1.5 * np.log(pulls.sum() + 1) / pulls))].decode()
    decision_id = uuid.uuid4().hex
    store.hincrby(f"baseline:{experiment}:counts", arm)
    store.set(f"baseline:decision:{decision_id}", arm, ex=600)
    decisions.labels(arm).inc()
    durations.observe(time.perf_counter() - began)
    return jsonify(arm=arm, decision_id=decision_id)
