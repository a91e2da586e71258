"""`npx mstensor build`. It runs on the page's own Python, under Node; js/bundling/ calls it."""
