# Copy to .github/workflows/ in a checkout of the harness. See docs/guides/gate-ci.md for making the baselines.
name: accuracy

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install .

      # Exact, and needs no model or secret: programs run and are graded again on the recorded replies.
      - name: Replay
        if: github.event_name == 'pull_request'
        run: >-
          python -m harness check baseline=baselines/replay replay=true
          markdown="$GITHUB_STEP_SUMMARY" junit=gate.xml

      # The paired test, against your server. A baseline never chooses where the key goes.
      - name: Live model
        if: github.event_name == 'schedule'
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          MODEL_URL: ${{ vars.MODEL_URL }}
        run: >-
          python -m harness check baseline=baselines/live model.url="$MODEL_URL" tolerance=0.01
          markdown="$GITHUB_STEP_SUMMARY" junit=gate.xml

      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: gate
          path: |
            gate.xml
            results/runs
