/** CI services name files from the top of the checkout, and not from the tree's root. */

import { existsSync, realpathSync } from "node:fs";
import { posix, relative } from "node:path";
import { Checkout } from "../../../sources/git/checkout.js";

/** The way from the top of the checkout to the tree. A runner with no git makes a checkout with no `.git`. */
export function folderInCheckout(root: string): string {
  const checkout = Checkout.around(root);
  const top = checkout instanceof Checkout ? checkout.top : process.env.GITHUB_WORKSPACE || process.cwd();
  return relative(top, existsSync(root) ? realpathSync(root) : root);
}

export function pathInCheckout(folder: string, file: string): string {
  return file.startsWith("/") ? file : posix.join(folder, file);
}
