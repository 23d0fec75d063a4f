// The QR code has the one-time code in its fragment, which reaches no server and no log.
function takeCode() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  const { elements } = document.querySelector("main form");
  elements.code.value = code;
  if (document.activeElement === elements.code) elements.name.focus();
}

takeCode();
addEventListener("hashchange", takeCode);
