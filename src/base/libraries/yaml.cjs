module.exports = require("./yaml.generated.cjs");
