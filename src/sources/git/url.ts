/** Text with the user, password and query of each URL in it taken out. A token can stand in any of the three. */
export function withoutCredentials(text: string): string {
  return text.replace(/(:\/\/)(?!\/)\S*@/g, "$1").replace(/(:\/\/[^\s?]*)\?[^\s'"]*/g, "$1");
}

/** A whole URL with no credentials. Unlike one inside a sentence, it may hold spaces. */
export function shownUrl(url: string): string {
  return withoutCredentials(url.replaceAll(" ", "%20"));
}

/** What git said about a remote. It may quote a part of the credentials alone, when it has misread the URL. */
export function scrubbed(complaint: string, url: string): string {
  const userInfo = /:\/\/(?!\/)(.*)@/s.exec(url)?.[1] ?? "";
  // An ssh user such as "git" is no secret, and hiding that word would garble the message.
  const secret = url.startsWith("ssh://") ? userInfo.replace(/^[^:]*/, "") : userInfo;
  const parts = secret.split(/[:/@?#\s]/).filter((part) => part !== "");
  let text = withoutCredentials(complaint.replaceAll(url, shownUrl(url)));
  for (const part of parts) text = text.replaceAll(part, "***");
  return text;
}

/** As git decides: a file:// URL, or a path, in which no colon comes before the first slash. */
export function isLocal(url: string): boolean {
  return url.startsWith("file://") || !/^[^/]*:/.test(url);
}

/** A submodule's URL. One that starts with `./` or `../` is relative to its parent's. */
export function submoduleUrl(written: string, parentUrl: string): string {
  if (!/^\.\.?\//.test(written)) return written;
  // The server, in any of git's spellings, is out of the reach of "..".
  const [, server = "", path = ""] = /^(\w[\w+.-]*:\/\/[^/]*|[^/]*:)?(.*)$/s.exec(parentUrl) ?? [];
  const names = path.split("/").filter((name) => name !== "");
  for (const name of written.split("/")) {
    if (name === "..") names.pop();
    else if (name !== "." && name !== "") names.push(name);
  }
  const isAbsolute = path.startsWith("/") || server.includes("://");
  return `${server}${isAbsolute ? "/" : ""}${names.join("/")}`;
}
