module.exports = {
  Ajv: require("ajv").Ajv,
  Ajv2019: require("ajv/dist/2019.js").Ajv2019,
  Ajv2020: require("ajv/dist/2020.js").Ajv2020,
  addFormats: require("ajv-formats"),
};
