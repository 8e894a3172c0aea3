#!/bin/sh
# Rebuilds the shipped tags policy. Run from the repository root: sh policies/multilabel.sh PROXY_FOLDER
metaal train "$1/multilabel" \
    --env envs/multilabel.toml --method linear --episodes 56 --seed 0 \
    --held-out music_emotions \
    --out metaal/policies/pretrained/multilabel.json --workers "${WORKERS:--1}"
