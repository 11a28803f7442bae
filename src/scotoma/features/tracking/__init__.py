"""Log results to an experiment tracker."""
