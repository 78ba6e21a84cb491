"""The journal as a document, as data or as a graph."""
