"""From data to a judged model: tasks, folds, searches and defaults for the commands. Private."""
