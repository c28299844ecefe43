"use strict";
// The page's scripts are joined in one, and this is the first. Names and sentences enter the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(label, action) {
  const node = element("button", "", label);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
}

const dataAddress = (type, text) => `data:${type};charset=utf-8,${encodeURIComponent(text.toWellFormed?.() ?? text)}`;

function save(name, href) {
  Object.assign(element("a"), { download: name, href }).click();
}

// A name that may wrap after a mark that parts its words.
function breakable(name) {
  return name.split(/(?<=[/_:,=])/).flatMap((part) => [part, element("wbr")]);
}
