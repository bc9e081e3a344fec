"""What the pillar and tops modules share. It lasts in `sys.modules`, while Salt runs them afresh for each request."""
