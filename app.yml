# The GitHub App's manifest. `forgegate serve` offers to register it when it has no credentials.
name: Forgegate
description: Turns a labelled issue into a pull request that carries proof.
public: false

default_events:
  - issues

# No `workflows`: a run must not be able to change the checks that judge it.
default_permissions:
  contents: write # push the run's branch
  issues: write # keep the status comment
  metadata: read # look up the labeller's access
  pull_requests: write # open the pull request
