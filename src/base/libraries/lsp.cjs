module.exports = { ...require("vscode-languageserver/node"), ...require("vscode-languageserver-textdocument") };
