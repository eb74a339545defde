program duktape.js
