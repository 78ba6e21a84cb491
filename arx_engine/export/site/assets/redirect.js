// Leads from an earlier version's address to the latest. Unlike a refresh, it keeps the #fragment.
location.replace(document.currentScript.dataset.to + location.hash);
