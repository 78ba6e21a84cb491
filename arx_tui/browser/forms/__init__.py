"""The forms that write to the journal, and the flows that open them."""
