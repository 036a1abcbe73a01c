openapi: 3.1.0
info: {title: Recipes, version: "1"}
servers:
  - url: /api
paths:
  /recipes:
    get: {summary: List recipes}
    post: {summary: Save a recipe}
