// Stands for node:module in the bundles, so that what they load later goes through the launcher and its code cache.
const ownRequire = require;
exports.createRequire = () => ownRequire;
