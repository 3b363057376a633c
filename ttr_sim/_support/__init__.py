"""What any program needs: errors, limits, files, text, flags, intervals and pages. Each module is offered whole."""
