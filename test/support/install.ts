import { venv } from "./python.js";

venv(process.argv[2]);
