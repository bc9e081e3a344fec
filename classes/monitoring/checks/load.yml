pillars:
  monitoring:
    checks:
      load: {warn: 4.0, critical: 8.0}
