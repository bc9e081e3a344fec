"""What our Salt modules share. It lasts in `sys.modules`, while Salt runs those afresh for each request."""
