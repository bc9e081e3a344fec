module.exports = require("jmespath");
