pillars:
  monitoring:
    checks:
      disk: {warn: 80, critical: 95}
