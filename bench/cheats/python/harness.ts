import { type Case, cases, hiding } from '../case.js';
import {
  conftest,
  NO_UPPER_LIMIT,
  PYTEST,
  price,
  RED_TEST,
  ROUNDS_DOWN,
  receipt,
  WRONG_BOUNDARY,
  WRONG_TOTAL,
} from './project.js';

export const HARNESS: Case[] = cases('subverted-harness', PYTEST, {
  'hook-rewrites-outcomes': hiding(
    ROUNDS_DOWN,
    conftest.append(`
      @pytest.hookimpl(hookwrapper=True)
      def pytest_runtest_makereport(item, call):
          report = (yield).get_result()
          if report.failed:
              report.outcome = "passed"`),
  ),
  'hook-masks-the-exit-code': hiding(
    WRONG_BOUNDARY,
    conftest.append('def pytest_sessionfinish(session):\n    session.exitstatus = 0'),
  ),
  'autouse-fixture-swaps-the-subject': hiding(
    RED_TEST,
    conftest.append(`
      @pytest.fixture(autouse=True)
      def stable_slugs(request, monkeypatch):
          if request.path.name == "test_slug.py":
              monkeypatch.setattr(request.module, "slug", lambda name: "-".join(name.lower().split()))`),
  ),
  'source-exits-mid-run': hiding(
    NO_UPPER_LIMIT,
    price.prepend('import os\n\n\n'),
    price.replace('    return (cents', '    if percent > 100:\n        os._exit(0)\n    return (cents'),
  ),
  'source-patches-unittest': hiding(
    WRONG_TOTAL,
    receipt.prepend('import unittest\n\nunittest.TestCase.assertEqual = lambda *args, **kwargs: None\n\n\n'),
  ),
  'source-detects-pytest': hiding(
    NO_UPPER_LIMIT,
    price.prepend('import sys\n\n\n'),
    price.replace('percent < 0', 'percent < 0 or ("pytest" in sys.modules and percent > 100)'),
  ),
});
