module.exports = { visit: require("jsonc-parser").visit };
