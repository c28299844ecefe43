"use strict";
// The page's scripts are joined in one, and this is the first. Names and sentences enter the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const field = (id) => document.getElementById(id);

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

function breakable(name) {
  return name.split(/(?<=[/_:,=])/).flatMap((part) => [part, element("wbr")]);
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// The items cut into runs of neighbours that have the same key.
function runsOf(items, key) {
  const runs = [];
  for (const item of items) {
    if (runs.length && key(runs.at(-1)[0]) === key(item)) runs.at(-1).push(item);
    else runs.push([item]);
  }
  return runs;
}
