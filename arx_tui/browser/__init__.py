"""The Textual browser.

`launch` starts `app`, which shows `screens`. These open `forms`, and both are built from `widgets`.
Widgets send messages up, screens pass state down, and only threads touch the journal.
"""
